/** The options of a case that cannot differ between Node majors, in a folder that otherwise runs on each. */
export const PORTABLE = { tags: ['portable'] };
