/**
 * A page's long poll names, in this header, the access that the page was drawn for. The server
 * answers 409 as soon as its reader has any other.
 */
export const STANDING_HEADER = 'x-waypost-standing';

/** A workspace names, in this header, the id of the project that it was linked to. */
export const PROJECT_ID_HEADER = 'x-waypost-project-id';

/** For a link that an earlier release made. */
export const UNKNOWN_PROJECT_ID = 'unknown';
