// Stands in for `gh api`, for the comments of pull request 7 in acme/shop. They are kept in the file COMMENTS.
const { execFileSync } = require('node:child_process');
const { readFileSync, writeFileSync } = require('node:fs');
const { parseArgs } = require('node:util');

const LONGEST_BODY = 65_536;
const PAGE = 30;

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    jq: { type: 'string' },
    method: { type: 'string' },
    paginate: { type: 'boolean' },
    'raw-field': { type: 'string' },
    silent: { type: 'boolean' },
  },
});
const body = flags['raw-field']?.replace(/^body=/, '');
const method = flags.method ?? (body === undefined ? 'GET' : 'POST');
const request = [method, ...positionals].join(' ');
const comments = JSON.parse(readFileSync(process.env.COMMENTS, 'utf8'));

// The test's token is the job's permission for pull requests.
if (process.env.GH_TOKEN !== 'write') throw new Error('Resource not accessible by integration (HTTP 403)');
if (body?.length > LONGEST_BODY) throw new Error('Body is too long (HTTP 422)');

if (request === 'GET api repos/acme/shop/issues/7/comments') {
  for (let at = 0; at < (flags.paginate ? comments.length : 1); at += PAGE) {
    const input = JSON.stringify(comments.slice(at, at + PAGE));
    process.stdout.write(execFileSync('jq', ['--raw-output', flags.jq], { input }));
  }
} else if (request === 'POST api repos/acme/shop/issues/7/comments') {
  comments.push({ id: comments.length + 1, user: { login: 'github-actions[bot]' }, body });
} else {
  const comment = comments.find(({ id }) => request === `PATCH api repos/acme/shop/issues/comments/${id}`);
  if (!comment) throw new Error(`Not Found (HTTP 404): ${request}`);
  comment.body = body;
}
writeFileSync(process.env.COMMENTS, JSON.stringify(comments));
