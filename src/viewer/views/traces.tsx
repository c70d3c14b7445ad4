import { valueName } from '../../phrases/labels';
import { useAnswer, usePage, useStatus } from '../context';
import { Search } from '../parts/controls';
import { ShareCard } from '../parts/share-card';
import { Empty, Heading, NoSamples, Widen } from '../parts/text';

export function TracesView() {
  const { state } = usePage();
  const { spans, traces } = useAnswer<'traces'>();
  const { samples, metric } = useStatus().overview;
  if (samples === 0) return <NoSamples />;
  return (
    <>
      <Heading title="Traces">
        The share of the {metric ? `bytes ${metric}` : 'samples'} in each span, without its children, and in
        the largest traces, with 95% intervals. Choose one to narrow every view to it.
      </Heading>
      <div class="toolbar">
        <Search placeholder="Paste a trace's id, or search spans" />
      </div>
      {spans.length + traces.length === 0 && (
        <Empty title={state.search ? 'No sampled trace or span matches' : 'None of these samples has a span'}>
          <Widen />
        </Empty>
      )}
      <div class="label-keys">
        {spans.length > 0 && (
          <ShareCard
            title="Spans"
            rows={spans.map(({ name, total }) => ({
              name: valueName(name),
              total,
              filter: name === null ? undefined : { span: name },
            }))}
          />
        )}
        {traces.length > 0 && (
          <ShareCard
            title="Traces"
            rows={traces.map(({ traceId, span, total }) => ({
              name: traceId,
              note: span,
              total,
              filter: { trace: traceId },
            }))}
          />
        )}
      </div>
    </>
  );
}
