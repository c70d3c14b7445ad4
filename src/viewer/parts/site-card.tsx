// What the card of a finding and that of a leak have in common.
import { capitalized } from '../../base/capitalized';
import { ownerOf, packageOf } from '../../analysis/select/code-owner';
import type { CallSite } from '../../analysis/shares/call-sites';
import type { Detail } from '../../phrases/finding-details';
import { candidatePhrases, type Paths, siteTags } from '../../phrases/sites';
import { CATEGORY_NAMES, shown } from '../names';
import { useLinkedText } from './editor-link';

export function OwnerTag({ file }: { file: string }) {
  const owner = ownerOf(file);
  return (
    <span class="tag owner">
      <i class={`swatch ${owner}`} />
      <span>{owner === 'package' ? shown(packageOf(file) ?? 'Package') : CATEGORY_NAMES[owner]}</span>
    </span>
  );
}

const BY_LAST_PART = { path: (file: string) => file.replace(/^.*[\\/]/s, '') };

/** How a site was seen. Where its call is unknown, the tooltip has the calls that it may be. */
export function SiteTags({ site }: { site: CallSite }) {
  const mayBe = candidatePhrases(site, BY_LAST_PART).map(shown).join(', ');
  return (
    <>
      {siteTags(site).map((tag) => (
        <span class="tag" title={mayBe ? `May be ${mayBe}` : undefined}>
          {tag}
        </span>
      ))}
    </>
  );
}

interface DetailProps {
  readonly detailsWith: (paths: Paths) => readonly Detail[];
  /** Longer names for the terminal's labels, which are short to fit a margin. */
  readonly names?: Record<string, string | undefined>;
}

export function DetailRows({ detailsWith, names }: DetailProps) {
  const { paths, linked } = useLinkedText();
  return (
    <>
      {detailsWith(paths).map(({ label, phrases, separator }) => (
        <div>
          <dt>{names?.[label] ?? capitalized(label)}</dt>
          <dd>{phrases.map((phrase, index) => [index > 0 && separator, linked(phrase)])}</dd>
        </div>
      ))}
    </>
  );
}
