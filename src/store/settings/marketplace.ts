export const MARKETPLACE_SETTINGS = {};
