class List {
  head = null;
  append(value) {
    const node = { value, next: null };
    if (!this.head) {
      this.head = node;
      return;
    }
    let last = this.head;
    while (last.next) last = last.next; // FIX
    last.next = node;
  }
}
const history = new List();
function record(event) {
  history.append(event); // FIX
}
for (let id = 0; id < 20000; id++) record({ id });
