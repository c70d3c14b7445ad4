import type { ComponentChildren } from 'preact';
import type { Waiting } from '../../analysis/calls/waiting';
import type { SourceSite } from '../../analysis/shares/source-site';
import { percent, span } from '../../base/numbers';
import { awaitSentences, timesPhrase } from '../../phrases/awaits';
import { heldUpSentences, waitingSentences, WORTH_SAYING } from '../../phrases/calls';
import { usePage } from '../context';
import { shown } from '../names';
import { LocationLink } from '../parts/code';
import { cssPercent } from '../parts/numbers';
import type { State } from '../state';

const MOST_AWAITS = 8;

interface SiteProps {
  readonly site: SourceSite;
  readonly filters?: State;
  readonly children?: ComponentChildren;
}

export function SiteSubject({ site, filters, children }: SiteProps) {
  const { frames } = usePage().screen;
  const name = shown(site.text ?? (site.function || '(anonymous)'));
  return (
    <div class="subject plain">
      <div class="name">
        <code title={name}>{name}</code>
      </div>
      <div class="where">
        <LocationLink at={site} frame={frames.get(site)} filters={filters} />
        {site.text !== null && site.function !== '' && <span>in {shown(site.function)}</span>}
        {children}
      </div>
    </div>
  );
}

/** A part that was clocked, and so has no interval. */
function Part({ fraction, ms, children }: { fraction: number; ms?: number; children: ComponentChildren }) {
  return (
    <li>
      <div>{children}</div>
      <span class="share-cell">
        <span class="share">
          <b>{percent(fraction)}</b> {ms !== undefined && <small>{span(ms)} a call</small>}
        </span>
        <span class="bar" aria-hidden="true">
          <i class="fill" style={{ width: cssPercent(fraction) }} />
        </span>
      </span>
    </li>
  );
}

/** In place of the waits while a label is chosen, since those of other labels would be among them. */
export function WaitsHaveNoLabels() {
  const { href } = usePage();
  return (
    <section class="card waits" aria-label="Running and waiting">
      <h3>Running and waiting</h3>
      <p class="muted">
        Waits have no labels or spans, so this filter cannot choose among them.{' '}
        <a href={href({ label: undefined, trace: undefined, span: undefined })}>See all the waits</a>
      </p>
    </section>
  );
}

export function Waits({ title, waiting }: { title: string; waiting: Waiting }) {
  const { heldUp, calls } = waiting;
  const awaits = waiting.awaits.filter(({ fraction }) => fraction >= WORTH_SAYING).slice(0, MOST_AWAITS);
  return (
    <section class="card waits" aria-label={title}>
      <h3>{title}</h3>
      <p class="muted">{waitingSentences(waiting).join(' ')}</p>
      {awaitSentences(waiting).map((text) => (
        <p>{shown(text)}</p>
      ))}
      {awaits.length > 0 && <h4>Waiting at, as shares of the time in these calls</h4>}
      <ul class="measured awaits">
        {awaits.map(({ site, fraction, ms, times, callers }) => (
          <Part fraction={fraction} ms={ms / calls}>
            {site ? (
              <SiteSubject site={site}>
                {times && (
                  <span title="In a typical call, and the most in any">reached {timesPhrase(times)}</span>
                )}
                {callers.length > 0 && (
                  <span>
                    ‹{' '}
                    {callers
                      .toReversed()
                      .map((caller) => shown(caller.function || '(anonymous)'))
                      .join(' ‹ ')}
                  </span>
                )}
              </SiteSubject>
            ) : (
              <span class="muted">No known await</span>
            )}
          </Part>
        ))}
      </ul>
      {heldUp && heldUp.fraction >= WORTH_SAYING && (
        <>
          <h4>Held up by, as shares of the time held up</h4>
          <p class="muted">{heldUpSentences(heldUp).map(shown).join(' ')}</p>
          <ul class="measured holders">
            {heldUp.sites.map((site) => (
              <Part fraction={site.fraction}>
                <SiteSubject site={site} />
              </Part>
            ))}
          </ul>
        </>
      )}
    </section>
  );
}
