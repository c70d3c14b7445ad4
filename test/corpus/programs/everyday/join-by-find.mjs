const authors = Array.from({ length: 9000 }, (_, id) => ({ id, name: `Author ${id}` }));
const books = Array.from({ length: 30000 }, (_, id) => ({ id, authorId: (id * 17) % 9000 }));
const withAuthors = (list) =>
  list.map((book) => {
    const author = authors.find( // FIX
      ({ id }) => id === book.authorId,
    );
    return { ...book, author: author.name };
  });
console.log(withAuthors(books).length);
