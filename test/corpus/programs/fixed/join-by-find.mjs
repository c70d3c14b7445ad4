const authors = Array.from({ length: 9000 }, (_, id) => ({ id, name: `Author ${id}` }));
const books = Array.from({ length: 30000 }, (_, id) => ({ id, authorId: (id * 17) % 9000 }));
const byId = new Map(authors.map((author) => [author.id, author]));
const withAuthors = (list) =>
  list.map((book) => {
    const author = byId.get(book.authorId);
    return { ...book, author: author.name };
  });
console.log(withAuthors(books).length);
