/** The options of a case that cannot differ between Node majors, in a folder that otherwise runs on each. */
export const PORTABLE = { tags: ['portable'] };

/** The options of a case of the page that can differ between browsers. The others run in Chromium alone in CI. */
export const BY_BROWSER = { tags: ['by-browser'] };
