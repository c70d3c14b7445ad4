// Lays out what the thread pool did.
import {
  notablePoolSites,
  POOL_HEADERS,
  poolCells,
  poolSiteName,
  poolSummary,
  queueSentences,
} from '../phrases/pool';
import { locationOf } from '../phrases/sites';
import type { Section } from '../query/report';
import type { Layout } from './layout';

export function poolBlocks(section: Section, layout: Layout): string[][] {
  const { pool } = section;
  const sites = notablePoolSites(section);
  if (!pool || sites.length === 0) return [];
  const rows = sites.map((one) => ({
    numbers: poolCells(one),
    depth: 0,
    name: poolSiteName(one),
    location: one.site ? locationOf(one.site, layout) : '',
  }));
  return [
    layout.heading('Thread pool', poolSummary(pool)),
    layout.table({ headers: POOL_HEADERS, subject: 'call', rows }),
    layout.sentences(queueSentences(pool, sites)),
  ];
}
