import { useMemo } from 'preact/hooks';
import { pathWithin } from '../../analysis/diff/matching';
import type { AnyChange, AnyDiff } from '../../analysis/diff/result';
import type { RowSubject } from '../../analysis/shares/grouping';
import type { SampleChoice } from '../../analysis/shares/selection';
import { ratioPhrase, timesPhrase } from '../../phrases/diff';
import { selectSide } from '../../query/diff';
import { useReport } from '../context';
import { topDown } from '../flame/boxes';
import type { Look } from '../flame/draw';
import { forestOf } from '../flame/forest';
import { FlameGraph } from '../flame/graph';
import { Legend, Swatch } from '../parts/text';
import { Rows } from '../rows';
import { ZoomOut } from './flame';

export const ARROWS = { slower: '▲', faster: '▼', more: '▲', less: '▼' };
const TONES = { slower: 'slower', faster: 'faster', more: 'slower', less: 'faster' };

/** The name of a change's colour in the style sheet. Empty if there is no clear change. */
export const toneOf = ({ change }: AnyChange) => (change ? TONES[change] : '');

interface SideProps {
  readonly diff: AnyDiff;
  readonly choice: SampleChoice;
  readonly side: 'before' | 'after';
}

function SideFlame({ diff, choice, side }: SideProps) {
  const { profile } = useReport();
  const runs = profile.contents.comparison!.runs[side];
  const graph = useMemo(() => {
    const { selection, included } = selectSide(runs, choice, diff);
    const rows = Rows.of(selection.data, 'site');
    // Runs of one side may have been in different folders.
    const folders = [...new Set(runs.map(({ streams }) => streams[0].cwd))];
    const keyOf = ({ file, line, column }: Pick<RowSubject, 'file' | 'line' | 'column'>) =>
      `${line}:${column}:${folders.reduce<string>((path, folder) => pathWithin(folder, path), file ?? '')}`;
    const changes = new Map(
      diff.sites.flatMap((site) => (site[side] ? [[keyOf(site[side]), site] as const] : [])),
    );
    const causes = new Set(diff.causes.flatMap((cause) => (cause[side] ? keyOf(cause[side]) : [])));
    const changeOf = (row: number) => changes.get(keyOf(rows.subjects[row]));
    const restyle = (look: Look, row: number): Look => {
      const change = changeOf(row)?.change;
      if (!change) return { ...look, colour: 'unchanged', tint: 0 };
      return {
        ...look,
        colour: causes.has(keyOf(rows.subjects[row])) ? TONES[change] : `${TONES[change]}-pale`,
        tint: 0,
        words: () => [`${ARROWS[change]} ${look.words()[0]}`, ratioPhrase(changeOf(row)!)],
      };
    };
    const moreAbout = (row: number) => {
      const site = changeOf(row);
      if (!site) return <p class="muted">Not tested: it is no call site, or has too few samples.</p>;
      return (
        <p>
          This call, on all its stacks: {timesPhrase(site)}, {ratioPhrase(site)}
          {site.change ? '' : ', no clear change'}
        </p>
      );
    };
    const root = topDown(forestOf(selection, rows, {}), selection.tally.samples);
    const label = `All samples ${side}${included.length < runs.length ? `, in ${included.length} of ${runs.length} runs` : ''}`;
    return { selection, rows, root, restyle, moreAbout, label };
  }, [diff, side]);
  return (
    <section aria-label={`Flame graph ${side} the change`}>
      <h4>{side === 'before' ? 'Before' : 'After'}</h4>
      <FlameGraph {...graph} side={side} mostRows={16} />
    </section>
  );
}

export function DiffFlames({ diff, choice }: Omit<SideProps, 'side'>) {
  return (
    <div class="card">
      <div class="spread">
        <div class="toolbar">
          <p class="muted">
            Each box calls those below it. Width is the share of that side’s {diff.metric ? 'bytes' : 'time'}.
          </p>
          <ZoomOut />
        </div>
        <Legend of={[]}>
          <Swatch of="slower">▲ {diff.metric ? 'More' : 'Slower'}</Swatch>
          <Swatch of="faster">▼ {diff.metric ? 'Less' : 'Faster'}</Swatch>
          <Swatch of="slower-pale">Pale: follows from another call</Swatch>
          <Swatch of="unchanged">No clear change</Swatch>
        </Legend>
      </div>
      <div class="side-by-side">
        <SideFlame diff={diff} choice={choice} side="before" />
        <SideFlame diff={diff} choice={choice} side="after" />
      </div>
    </div>
  );
}
