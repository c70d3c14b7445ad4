import { useAnswer, usePage, useStatus } from '../context';
import { rowsInWindow } from '../flame/chart';
import { FlameGraph } from '../flame/graph';
import { Search, Segments, Toggle } from '../parts/controls';
import { BytesText, ShareText } from '../parts/numbers';
import { Heading, Legend, NoSamples, Swatch } from '../parts/text';

export function FlameLegend({ hasAwaiting }: { hasAwaiting: boolean }) {
  const { metric } = useStatus().overview;
  return (
    <Legend of={['program', 'package', 'node', 'native', ...(metric ? [] : ['gc' as const])]}>
      {hasAwaiting && <Swatch of="program striped">Awaiting: suspended while the work below ran</Swatch>}
    </Legend>
  );
}

export function ZoomOut() {
  const { state, href } = usePage();
  return state.zoom ? <a href={href({ zoom: undefined })}>Zoom out</a> : null;
}

export function FlameView() {
  const { state, go, href } = usePage();
  const { metric } = useStatus().overview;
  const answer = useAnswer<'flame'>();
  if (!answer) return <NoSamples />;
  const { picture, hasAwaiting, matched, toMatch } = answer;
  const { boxes = 'function' } = state;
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
        {matched && (
          <p class="matched" aria-live="polite" data-followed>
            {matched.hits > 0 ? (
              <>
                Matched: <ShareText share={matched} /> <BytesText share={matched} />
              </>
            ) : (
              `No box matches${toMatch ? ' in this graph.' : ''}`
            )}{' '}
            {toMatch && <a href={href(toMatch)}>Show a match</a>}
          </p>
        )}
        <Search seeks />
      </div>
      <div class="card">
        <FlameLegend hasAwaiting={hasAwaiting} />
        <FlameGraph picture={picture} mostRows={rowsInWindow(400)} />
      </div>
    </>
  );
}
