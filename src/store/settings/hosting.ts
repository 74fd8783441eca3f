export const HOSTING_SETTINGS = {};
