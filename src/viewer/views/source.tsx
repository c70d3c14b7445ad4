import { count, percent, plural } from '../../base/numbers';
import { useAnswer, usePage, useStatus } from '../context';
import { lastPart, shown } from '../names';
import { Choice, Search } from '../parts/controls';
import { ShareText } from '../parts/numbers';
import { Empty, Heading, NoSamples } from '../parts/text';
import type { OpenFileAnswer } from '../worker/views/source';
import { SourceListing } from './source-listing';

function LargestCalls({ largest }: OpenFileAnswer) {
  const { href } = usePage();
  return (
    <nav class="card hottest" aria-label="Largest calls in this file">
      <h3>Largest calls in this file</h3>
      {largest.map(({ site, link, isCurrent }) => (
        <a href={href(link)} aria-current={isCurrent || undefined}>
          <span class="muted">{site.line}</span>
          <code>{shown(site.text ?? site.function)}</code>
          <ShareText share={site} />
        </a>
      ))}
    </nav>
  );
}

function Matches({ matches: { name, limit, length, items }, current }: OpenFileAnswer) {
  const { href, unfold } = usePage();
  return (
    <nav class="card hottest" aria-label="Matching lines">
      <h3>Matching lines</h3>
      {items.map(({ file, line, code, link }, index) => (
        <a href={href(link)} aria-current={index === current || undefined}>
          <code>{shown(code)}</code>
          <small>{shown(`${lastPart(file)}:${line}`)}</small>
        </a>
      ))}
      {length > limit && (
        <button class="more" onClick={() => unfold(name, 3 * limit)}>
          Show more of the other {count(length - limit)}
        </button>
      )}
    </nav>
  );
}

function OpenFile(answer: OpenFileAnswer) {
  const { state, names, go } = usePage();
  const { file, files, isWhole, largest, matches, current, toNextMatch } = answer;
  const options = files.map(
    (one) => [one.file, `${shown(names.path(one.file))}  ·  ${percent(one.fraction)}`] as const,
  );
  return (
    <>
      <div class="toolbar">
        <Choice
          label="File"
          value={file}
          options={
            options.some(([one]) => one === file) ? options : [[file, shown(names.path(file))], ...options]
          }
          onChange={(chosen) => go(files.find((one) => one.file === chosen)?.link ?? {})}
        />
        {isWhole === false && (
          <p class="muted">
            The page holds only the lines near samples. <code>profiler html --whole-files</code> adds the
            rest.
          </p>
        )}
        <span class="grow" />
        {state.search && (
          <p class="matched" aria-live="polite">
            {current >= 0 && `${count(current + 1)} of `}
            {matches.length > 0 ? plural(matches.length, 'line') : 'No line matches'}
          </p>
        )}
        <Search
          placeholder="Search, or type a line number"
          seeks
          onEnter={() => go(toNextMatch, 'replace')}
        />
      </div>
      <div class="with-aside">
        <SourceListing key={file} {...answer} />
        {matches.length > 0 ? <Matches {...answer} /> : largest.length > 0 && <LargestCalls {...answer} />}
      </div>
    </>
  );
}

export function SourceView() {
  const { href } = usePage();
  const { metric } = useStatus().overview;
  const answer = useAnswer<'source'>();
  if (answer === 'no samples') return <NoSamples />;
  if (answer === 'no text') {
    return (
      <Empty title="There is no source text to show">
        It was left out when recording or when writing this page, the profile came from another tool, or only
        Node’s own code was sampled. The <a href={href({ view: 'sites' })}>call sites</a> still give
        positions.
      </Empty>
    );
  }
  if (answer === 'no line') {
    return (
      <Empty title="No sample tells a line of this function">
        <a href={href({ at: undefined })}>See the source of the first finding</a>
      </Empty>
    );
  }
  return (
    <>
      <Heading title="Source">
        The stronger a call’s shade, the more {metric ? `bytes are ${metric} under it` : 'time it takes'};
        from 1%, its share follows it. The margin has the share of the whole line.
      </Heading>
      <OpenFile {...answer} />
    </>
  );
}
