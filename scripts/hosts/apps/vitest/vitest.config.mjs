const project = (pool, groupOrder) => ({
  test: { name: pool, pool, testTimeout: 0, sequence: { groupOrder } },
});

// One after the other, so that the output has one order. No test is slow, as a slow one is printed differently.
export default {
  test: { slowTestThreshold: 3_600_000, projects: [project('forks', 0), project('threads', 1)] },
};
