/** How one adapter hands over clicks, commands and edits. */
export interface Interactions<Inside = unknown> {}
