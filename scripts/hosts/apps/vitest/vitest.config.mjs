const project = (pool, groupOrder) => ({
  test: { name: pool, pool, testTimeout: 0, sequence: { groupOrder } },
});

// One after the other, so that the output has one order.
export default { test: { projects: [project('forks', 0), project('threads', 1)] } };
