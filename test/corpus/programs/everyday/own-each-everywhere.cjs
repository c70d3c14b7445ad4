function each(list, visit) {
  for (let i = 0; i < list.length; i++) visit(list[i], i);
}
const payments = Array.from({ length: 9000 }, (_, i) => ({ account: i % 7000, cents: i }));
const accounts = Array.from({ length: 7000 }, (_, id) => ({ id, balance: 0 }));
each(accounts, (account) => {
  each(payments, (payment) => { // FIX
    if (payment.account === account.id)
      account.balance += payment.cents;
  });
});
console.log(accounts[1].balance);
