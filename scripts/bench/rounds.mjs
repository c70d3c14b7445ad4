// Rounds, in which everything that is compared runs once, so that a change in the machine's speed hits all alike.

export const shuffled = (items) =>
  items
    .map((item) => [Math.random(), item])
    .sort(([a], [b]) => a - b)
    .map(([, item]) => item);

/**
 * Gives a function that says whether to begin a round: yes while one as long as the last would end within `seconds` of
 * the part's start. There are at least two, which an interval needs, and a quick run has one.
 */
export function roundTimer({ isQuick, seconds }) {
  let [done, lastBegan] = [0, 0];
  return () => {
    const now = process.uptime();
    const begins = isQuick ? done < 1 : done < 2 || now + (now - lastBegan) <= seconds;
    [done, lastBegan] = [done + 1, now];
    return begins;
  };
}

/** Undefined if the work fails. The part then goes on, and is reported as failed. */
export async function attempt(name, work) {
  try {
    return await work();
  } catch (error) {
    console.error(`${name} failed: ${error.message}`);
    process.exitCode = 1;
    return undefined;
  }
}

/** Runs each once, in a random order, and gives the results by name. */
export async function inRandomOrder(names, run) {
  const results = {};
  for (const name of shuffled(names)) results[name] = await attempt(name, () => run(name));
  return results;
}
