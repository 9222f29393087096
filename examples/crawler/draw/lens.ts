/** The canvas's width over its height. The renderer keeps it up to date, and the controls need it to aim. */
export const lens = { aspect: 1 };
