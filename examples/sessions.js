// A service that forgets nothing: every request leaves its session in a Map. It ends by itself after 3 seconds.
const sessions = new Map();

class Session {
  constructor(id) {
    this.id = id;
    this.history = new Array(200).fill(id);
  }
}

function render(session) {
  return JSON.stringify(session.history.map((page) => ({ page, seen: true })));
}

function handle(id) {
  const session = new Session(id);
  sessions.set(id, session);
  return render(session);
}

let requests = 0;
setInterval(() => {
  for (let count = 0; count < 50; count++) handle(requests++);
}, 10);
setTimeout(() => process.exit(), 3000);
