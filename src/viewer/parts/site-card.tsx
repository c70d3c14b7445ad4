// What the card of a finding and that of a leak have in common.
import { ownerOf, packageOf } from '../../analysis/select/code-owner';
import type { Detail } from '../../phrases/finding-details';
import { CATEGORY_NAMES, shown } from '../names';

export function OwnerTag({ file }: { file: string }) {
  const owner = ownerOf(file);
  return (
    <span class="tag owner">
      <i class={`swatch ${owner}`} />
      <span>{owner === 'package' ? shown(packageOf(file) ?? 'Package') : CATEGORY_NAMES[owner]}</span>
    </span>
  );
}

interface DetailProps {
  readonly details: readonly Detail[];
  /** Longer names for the terminal's labels, which are short to fit a margin. */
  readonly names?: Record<string, string | undefined>;
}

export function DetailRows({ details, names }: DetailProps) {
  return (
    <>
      {details.map(({ label, phrases, separator }) => (
        <div>
          <dt>{names?.[label] ?? label.replace(/^./, (first) => first.toUpperCase())}</dt>
          <dd>{phrases.map(shown).join(separator)}</dd>
        </div>
      ))}
    </>
  );
}
