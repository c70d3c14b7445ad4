// A TypeScript file that calls `probe` in many ways, and the sites of those calls.
export const ORIGINAL = `interface Order { id: number }
function loadOrders<T>(count: number): T {
  return probe<T>(count as number).delete(1)(2);
}
class Cart {
  items = probe.field(3);
  constructor(private owner?: string) { new probe.Basket(4); }
  get total(): number { return any.price + 1; }
  static pay = (order: Order) => probe!.charge(order.id);
}
const table = { render(this: void) { probe.html\`<b>\${5}</b>\`; } };
loadOrders<Order>(0);
exports.total = new Cart().total;
Cart.pay({ id: 6 });
table.render();
[7].forEach((n) => probe(n)
  .filter(8)
  .catch(9));
probe['last'](10);
`;
export const ORIGINAL_SITES = [
  '3:10 loadOrders: probe<T>(count as number)',
  '3:42 loadOrders: probe<T>(count as number).delete(1)',
  '3:45 loadOrders: probe<T>(count as number).delete(1)(2)',
  '6:17 <instance_members_initializer>: probe.field(3)',
  '7:41 Cart: new probe.Basket(4)',
  '8:36 get total: any.price',
  '9:41 pay: probe!.charge(order.id)',
  '11:48 render: probe.html`<b>${5}</b>`',
  '16:20 : probe(n)',
  '17:4 : .filter(8)',
  '18:9 : .catch(9)',
  "19:14 : probe['last'](10)",
].map((site) => `/app/src/shop.ts:${site}`);
