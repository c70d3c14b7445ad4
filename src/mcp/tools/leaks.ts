import { heldAtEnd } from '../../analysis/memory/live-bytes';
import type { MemoryAccount } from '../../analysis/memory/memory-account';
import { percent, size } from '../../base/numbers';
import { memorySiteLocation, memorySiteName, noLeakSentences } from '../../phrases/memory';
import type { Paths } from '../../phrases/sites';
import { ask } from '../../query/questions';
import { joinBlocks, noticeLines } from '../../report/layout';
import { allocatorBlocks, leakBlocks, liveBlocks } from '../../report/memory-blocks';
import { AgentLayout } from '../layout';
import { questionTool } from './question-tool';
import { leakSentence, placePhrase, rowsPast, SHOW_SOURCE } from './wording';

const DEFAULT_ROWS = 5;

/** Fewer bytes than this are too few samples to name a line. */
const NOTABLE_BYTES = 10e6;

/** A program can run out of heap before a leak can be judged. What it held then is the best lead. */
function heldAtEndSentences({ live }: MemoryAccount, paths: Paths): string[] {
  return heldAtEnd(live)
    .filter(({ held }) => held >= NOTABLE_BYTES)
    .slice(0, 1)
    .map(({ site, held }) => {
      const place = placePhrase(memorySiteName(site), memorySiteLocation(site, paths));
      return `Most alive at the end: about ${size(held)} from ${place}.`;
    });
}

function conclusionOf(account: MemoryAccount, paths: Paths): string {
  if (account.leaks.length > 0) return leakSentence(account.leaks, paths);
  const noLeak = noLeakSentences(account).at(0);
  const verdict = noLeak
    ? [noLeak]
    : ['No leak was found, but one cannot be ruled out.', ...heldAtEndSentences(account, paths)];
  const largest = account.allocators.slice(0, 1).map(({ site, fraction }) => {
    const place = placePhrase(memorySiteName(site), memorySiteLocation(site, paths));
    return `The largest allocator: ${place}, with ${percent(fraction)} of the bytes.`;
  });
  return [...verdict, ...largest].join(' ');
}

export const leaks = questionTool('memory', {
  description:
    'The lines whose objects pile up in memory, how fast, and what holds them. Also the lines that allocate most. ' +
    'Needs a profile recorded with --memory.',
  answer(reader, { top = DEFAULT_ROWS, ...filters }) {
    const layout = new AgentLayout();
    const account = ask(reader, 'memory', { ...filters, top });
    const body = joinBlocks([
      noticeLines(reader.scope(filters).selection.data.notices, layout),
      ...leakBlocks({ ...account, leaks: account.leaks.slice(0, top) }, layout, top),
      ...allocatorBlocks(account, layout),
      ...liveBlocks(account, layout),
    ]);
    return {
      conclusion: conclusionOf(account, layout),
      body,
      headings: layout.headings,
      leftOut: [
        ...rowsPast(top, account.leaks.length, 'leak'),
        'smaller allocators. `report` with {"metric":"allocated","by":"line"} ranks them all.',
      ],
      next: SHOW_SOURCE,
    };
  },
});
