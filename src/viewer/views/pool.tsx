// What the thread pool did, by the call that queued the work.
import {
  notablePoolSites,
  POOL_HEADERS,
  poolCells,
  poolSiteName,
  poolSummary,
  queueSentences,
} from '../../phrases/pool';
import type { Section } from '../../query/report';
import { shown } from '../names';
import { LocationLink } from '../parts/code';
import { Heading } from '../parts/text';

export function PoolTable({ report }: { report: Section }) {
  const { pool } = report;
  const sites = notablePoolSites(report);
  if (!pool || sites.length === 0) return null;
  return (
    <section class="pool" aria-label="Thread pool">
      <Heading title="Thread pool">{poolSummary(pool)}</Heading>
      <div class="card">
        <table class="rows">
          <thead>
            <tr>
              <th class="name">Call</th>
              {POOL_HEADERS.map((header) => (
                <th class="calls">{header}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {sites.map((one) => (
              <tr class="row">
                <td class="name">
                  <code>{shown(poolSiteName(one))}</code>{' '}
                  {one.site && (
                    <div class="where">
                      <LocationLink at={one.site} />
                    </div>
                  )}
                </td>
                {poolCells(one).map((cell, column) => (
                  <td class="calls" data-label={POOL_HEADERS[column]}>
                    {cell}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      {queueSentences(pool, sites).map((sentence) => (
        <p>{shown(sentence)}</p>
      ))}
    </section>
  );
}
