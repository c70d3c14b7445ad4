import { expect, test, vi } from 'vitest';
import type { Opening } from '../../src/html/opening';
import { Analyst, type Line } from '../../src/viewer/analyst';
import type { Reply, Request } from '../../src/viewer/worker/questions';

function connected() {
  const sent: (string | undefined)[] = [];
  const line = {
    postMessage: (request: Request) =>
      sent.push('opening' in request ? 'open' : request.situation.state.search),
  } as unknown as Line & { onmessage: (event: { data: Reply }) => void };
  const analyst = new Analyst(line);
  const outcomes: unknown[] = [];
  const ask = (search: string) =>
    analyst.ask(
      'lead',
      { state: { search }, kept: new Map(), window: { width: 1, height: 1 } },
      undefined,
      (outcome) => outcomes.push([search, outcome]),
    );
  const open = () => analyst.open({} as Opening, []);
  return { analyst, sent, outcomes, ask, open, reply: (data: Reply) => line.onmessage({ data }) };
}

test('questions wait for the profile and for each other, and a withdrawn one is never sent or answered', () => {
  const { sent, outcomes, ask, open, reply } = connected();
  const withdrawFirst = ask('first');
  open();
  expect(sent).toEqual(['open']);
  reply({ answer: undefined });
  withdrawFirst();
  ask('second')();
  ask('third');
  ask('fourth');
  reply({ progress: { step: 'analyzing' } });
  expect(sent).toEqual(['open', 'first']);
  for (const one of [{ answer: 1 }, { error: 'no' }, { answer: 4 }]) reply(one);
  expect(sent).toEqual(['open', 'first', 'third', 'fourth']);
  expect(outcomes).toEqual([
    ['third', { error: 'no' }],
    ['fourth', { answer: 4 }],
  ]);
});

test('a profile that cannot be read is a failure, and nothing is asked of it', () => {
  const { analyst, sent, ask, open, reply } = connected();
  analyst.onFailure = vi.fn();
  open();
  ask('first');
  reply({ error: 'bad checksum' });
  expect(analyst.onFailure).toHaveBeenCalledWith(expect.stringContaining('cut short'), 'bad checksum');
  expect(sent).toEqual(['open']);
});
