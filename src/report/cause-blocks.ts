// The table that --by cause asks for.
import { plural } from '../base/numbers';
import { locationOf, nameOf, sharePhrase } from '../phrases/sites';
import type { CauseView } from '../query/views';
import type { Layout } from './layout';

export function causeBlocks({ rows, whyEmpty }: CauseView, layout: Layout): string[][] {
  const explanation =
    whyEmpty ?? 'Why V8 is slow, where the samples show it: the share of each cause, and its largest sites.';
  return [
    layout.heading('By cause', explanation),
    ...rows.map(({ title, reason, cure, total, siteCount, sites }) => [
      ...layout.heading(
        `${sharePhrase(total)}: ${title}, at ${plural(siteCount, 'site')}`,
        `${reason} ${cure}`,
      ),
      ...layout.table({
        headers: ['share'],
        subject: 'site',
        rows: sites.map((site) => ({
          numbers: [sharePhrase(site.total)],
          depth: 0,
          name: nameOf(site),
          location: locationOf(site, layout),
        })),
      }),
    ]),
  ];
}
