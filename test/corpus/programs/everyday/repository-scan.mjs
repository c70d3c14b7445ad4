class Users {
  #rows = [];
  add(user) {
    this.#rows.push(user);
  }
  byNumber(number) {
    for (const row of this.#rows) { // FIX
      if (row.number === number) return row; // FIX
    }
  }
}
class Mailer {
  constructor(users) {
    this.users = users;
  }
  greet(number) {
    const user = this.users.byNumber(number); // FIX
    return `Dear ${user.name}`;
  }
}
const users = new Users();
for (let number = 0; number < 18000; number++) users.add({ number, name: `User ${number}` });
const mailer = new Mailer(users);
let length = 0;
for (let number = 0; number < 18000; number++) length += mailer.greet(number).length;
console.log(length);
