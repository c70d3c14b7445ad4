/** Tens of milliseconds of work, so that the call to it is all but sure to be sampled. */
exports.checksum = function checksum(text) {
  let sum = 0;
  for (let step = 0; step < 20_000_000; step++)
    sum = ((sum << 5) - sum + text.charCodeAt(step % text.length)) | 0;
  return sum >>> 0;
};
