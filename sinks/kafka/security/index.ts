export const loadSecurity = async (_options: object) => ({});
