import { describe, expect, test } from 'vitest';
import { projectRoot } from '../support/paths';
import { RULES } from './rules';
import { graphOf, readTree, type Tree } from './tree';

type Rule = keyof typeof RULES;

const RECORDS_TS = { 'src/profile/records.ts': 'export const Kind = { gc: 0, idle: 7, own: 8 } as const;' };
const importing = (statement: string): [Tree, string] => [
  { 'src/wire/a.ts': statement, 'src/cli/b.ts': '' },
  'src/wire/a.ts may not depend on src/cli/b.ts',
];

/** Made-up trees, and the one fault that the rule must find in each. */
const BROKEN: Record<Rule, [Tree, string][]> = {
  'every file lies in a listed folder, and depends only on folders below it': [
    importing("import { b } from '../cli/b';"),
    importing("import type { B } from '../cli/b';"),
    importing("export * from '../cli/b';"),
    importing("import b = require('../cli/b');"),
    importing("const b = () => require('../cli/b');"),
    importing("const b = () => import('../cli/b.js');"),
    importing("type B = typeof import('../cli/b');"),
    [{ 'src/helpers/a.ts': '' }, 'src/helpers/a.ts lies in no listed folder'],
    [{ 'src/analysis/a.ts': '' }, 'src/analysis/a.ts lies in no listed folder'],
    [{ 'native/a.cc': '' }, 'native/a.cc lies in no listed folder'],
    [
      { 'native/engine/a.cc': '#include "platform/linux/b.h"', 'native/platform/linux/b.h': '' },
      'native/engine/a.cc may not depend on native/platform/linux/b.h',
    ],
    [
      { 'native/base/a.cc': '#include "../engine/b.h"' },
      'native/base/a.cc may not depend on native/../engine/b.h',
    ],
  ],
  'no files depend on each other in a circle': [
    [
      { 'src/cli/a.ts': "import './b';", 'src/cli/b.ts': "import type { A } from './a';" },
      'src/cli/a.ts > src/cli/b.ts > src/cli/a.ts',
    ],
    [
      { 'native/base/a.h': '#include "base/b.h"', 'native/base/b.h': '#include "base/a.h"' },
      'native/base/a.h > native/base/b.h > native/base/a.h',
    ],
  ],
  "nothing that the page runs reaches one of Node's modules": [
    [
      { 'src/query/a.ts': "import '../base/b';", 'src/base/b.ts': "import 'node:fs';" },
      'src/query/a.ts reaches node:fs in src/base/b.ts',
    ],
    [{ 'src/viewer/a.tsx': "import 'path';" }, 'src/viewer/a.tsx reaches path in src/viewer/a.tsx'],
  ],
  'outputs ask src/query/ for their answers': [
    [{ 'src/report/a.ts': 'print(select(data, {}));' }, 'src/report/a.ts has select('],
    [{ 'src/cli/a.ts': 'print(new SiteTable(samples));' }, 'src/cli/a.ts has new SiteTable('],
    [{ 'src/viewer/a.tsx': 'show(findingsOf(table));' }, 'src/viewer/a.tsx has findingsOf('],
  ],
  'only the metric turns samples into time': [
    [{ 'src/report/a.ts': 'const seconds = hits / stream.rate;' }, 'src/report/a.ts has / stream.rate'],
  ],
  'only native/platform/linux/ knows Linux': [
    [{ 'native/platform/a.cc': 'open("/proc/self/maps");' }, 'native/platform/a.cc has /proc/'],
    [{ 'native/record/a.cc': 'syscall(SYS_gettid);' }, 'native/record/a.cc has SYS_'],
  ],
  'C++ and TypeScript give records the same numbers': [
    [
      { ...RECORDS_TS, 'native/stream/records.h': 'enum class Kind : uint8_t { kGc, kIdle = 7, kNew };' },
      'kind.new is 8 in C++ and undefined in TypeScript',
    ],
    [
      { ...RECORDS_TS, 'native/stream/records.h': 'enum class Kind { kGc, kIdle };' },
      'kind.idle is 1 in C++ and 7 in TypeScript',
    ],
    [{ ...RECORDS_TS, 'native/stream/records.h': '' }, 'native/stream/records.h has no enum'],
  ],
};

const checkout = readTree(projectRoot);
const graph = graphOf(checkout);

describe.for(Object.keys(RULES) as Rule[])('%s', (rule) => {
  test('holds in this checkout', () => {
    expect(RULES[rule](checkout, graph)).toEqual([]);
  });

  test.for(BROKEN[rule])('fails on a tree that breaks it (%#)', ([tree, fault]) => {
    expect(RULES[rule](tree, graphOf(tree))).toEqual([fault]);
  });
});
