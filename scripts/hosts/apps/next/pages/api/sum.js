import { checksum } from '../../checksum';

export default function handler(request, response) {
  const sum = checksum(request.query.of);
  response.json({ sum, preloaded: Boolean(globalThis.preloaded || process.versions.pnp) });
}
