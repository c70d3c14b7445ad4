class Users {
  #rows = new Map();
  add(user) {
    this.#rows.set(user.number, user);
  }
  byNumber(number) {
    return this.#rows.get(number);
  }
}
class Mailer {
  constructor(users) {
    this.users = users;
  }
  greet(number) {
    const user = this.users.byNumber(number);
    return `Dear ${user.name}`;
  }
}
const users = new Users();
for (let number = 0; number < 18000; number++) users.add({ number, name: `User ${number}` });
const mailer = new Mailer(users);
let length = 0;
for (let number = 0; number < 18000; number++) length += mailer.greet(number).length;
console.log(length);
