/** A box's key packs two things: its row in `Rows`, and whether it is an awaiting caller. */
export const boxKey = (row: number, awaiting: number) => 2 * row + awaiting;
export const rowOfBox = (key: number) => key >> 1;
export const isAwaiting = (key: number) => key % 2 === 1;
