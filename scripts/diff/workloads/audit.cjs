// The step that every workload shares, and whose work is multiplied to plant a change.
const ENTRIES_PER_CALL = Number(process.env.AUDIT_ENTRIES);

let owed = 0;
let checksum = 0;

exports.audit = function audit(subject) {
  for (owed += ENTRIES_PER_CALL; owed >= 1; owed--) {
    const entry = JSON.stringify({
      subject,
      checksum,
      fields: Array.from({ length: 40 }, (_, at) => at * 7),
    });
    for (let at = 0; at < entry.length; at++) checksum = (Math.imul(checksum, 31) + entry.charCodeAt(at)) | 0;
  }
};
