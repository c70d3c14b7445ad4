import { useMemo } from 'preact/hooks';
import { measurer } from '../../analysis/shares/share';
import { speedupPhrase } from '../../phrases/sites';
import { speedupFromBox } from '../../query/follow-ups';
import { usePage, useReport, useStatus } from '../context';
import { endsInBox } from '../flame/box-samples';
import type { Box } from '../flame/boxes';
import { rowsInWindow } from '../flame/chart';
import type { Look } from '../flame/draw';
import { forestOf, matchedEnds, matchedHits } from '../flame/forest';
import { FlameGraph } from '../flame/graph';
import { Search, Segments, Toggle } from '../parts/controls';
import { BytesText, ShareText } from '../parts/numbers';
import { Heading, Legend, NoSamples, Swatch } from '../parts/text';
import { wantedBy } from '../search';
import { graphOf, leadOf } from './flame-search';

export function FlameLegend({ awaiting }: { awaiting: Uint8Array }) {
  const { metric } = useStatus().overview;
  return (
    <Legend of={['program', 'package', 'node', 'native', ...(metric ? [] : ['gc' as const])]}>
      {awaiting.includes(1) && (
        <Swatch of="program striped">Awaiting: suspended while the work below ran</Swatch>
      )}
    </Legend>
  );
}

export function ZoomOut() {
  const { state, href } = usePage();
  return state.zoom ? <a href={href({ zoom: undefined })}>Zoom out</a> : null;
}

export function FlameView() {
  const { scope, state, names, go, href } = useReport();
  const { boxes = 'function', folded, nodeFrames } = state;
  const { data } = scope;
  const { selection } = scope.samples;
  const metric = selection.memoryMetric;
  const { rows, forest, root } = graphOf(scope, state);
  const wanted = wantedBy(state.search, names);
  const found = useMemo(() => {
    if (wanted === '') return undefined;
    const isMatch = rows.matching(wanted, names);
    // Folding takes frames off paths, and a sample that had one still matches.
    const whole = folded ? forestOf(selection, rows, { nodeFrames }) : forest;
    return {
      share: measurer(selection, boxes === 'site')(matchedHits(whole, isMatch), () =>
        matchedEnds(whole, isMatch),
      ),
      restyle: (look: Look, row: number) => ({ ...look, isFaint: !isMatch[row] }),
      lead: leadOf(scope, state, names),
    };
  }, [root, wanted]);
  const lead = found?.lead;
  const isAtLead = lead?.isInGraph && String(lead.change.zoom) === String(state.zoom);
  const gainOf = (box: Box) =>
    speedupPhrase(
      speedupFromBox(scope.samples, box.hits, boxes === 'site', () => endsInBox(forest, box, state.inverted)),
      scope.status.overview.speedupOf,
    );
  if (root.hits === 0) return <NoSamples />;
  // The first link to a row's source finds the hottest line of every row. Here that slows no zoom.
  scope.frameOf(rows, 0);
  return (
    <>
      <Heading title="Flame graph">
        {state.inverted
          ? `The top row is where ${metric ? 'bytes were allocated' : 'time was spent'}, and below each box is what called it.`
          : 'Each box calls the boxes below it.'}{' '}
        {metric
          ? `Width is the share of the bytes ${metric}; left to right is by size.`
          : 'Width is the share of time; left to right is by size, not by time.'}
      </Heading>
      <div class="toolbar">
        <Segments
          label="Boxes"
          value={boxes}
          options={[
            ['function', 'Functions'],
            ['site', 'Call sites'],
          ]}
          onChange={(value) => go({ boxes: value, zoom: undefined })}
        />
        <Segments
          label="Direction"
          value={state.inverted ?? false}
          options={[
            [false, 'Top-down'],
            [true, 'Inverted'],
          ]}
          onChange={(value) => go({ inverted: value, zoom: undefined })}
        />
        <Toggle of="folded">Fold recursion</Toggle>
        <Toggle of="nodeFrames">All of Node’s frames</Toggle>
        <ZoomOut />
        <span class="grow" />
        {found && (
          <p class="matched" aria-live="polite" data-followed>
            {found.share.hits > 0 ? (
              <>
                Matched: <ShareText share={found.share} /> <BytesText share={found.share} />
              </>
            ) : (
              `No box matches${lead ? ' in this graph.' : ''}`
            )}{' '}
            {lead && !isAtLead && <a href={href(lead.change)}>Show a match</a>}
          </p>
        )}
        <Search
          lead={(search) => ({ zoom: undefined, ...leadOf(scope, { ...state, search }, names)?.change })}
        />
      </div>
      <div class="card">
        <FlameLegend awaiting={data.frames.awaiting} />
        <FlameGraph
          label="All samples"
          root={root}
          forest={forest}
          rows={rows}
          selection={selection}
          gainOf={gainOf}
          mostRows={rowsInWindow(400)}
          restyle={found?.restyle}
          found={isAtLead ? lead.box : undefined}
        />
      </div>
    </>
  );
}
