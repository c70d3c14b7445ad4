const flagsText = JSON.stringify(Array.from({ length: 150 }, (_, id) => ({ id, name: `flag-${id}`, on: id % 2 === 0 })));
const flags = JSON.parse(flagsText);
const middleware = [
  (request, next) => {
    request.path = request.url.split('?')[0];
    next();
  },
  (request, next) => {
    request.flags = flags;
    next();
  },
  (request) => {
    request.body = JSON.stringify({ path: request.path, isOn: request.flags[3].on });
  },
];
function dispatch(request, at = 0) {
  middleware[at](request, () => dispatch(request, at + 1));
}
for (let id = 0; id < 10000; id++) dispatch({ url: `/items/${id}?full=1` });
