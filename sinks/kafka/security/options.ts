export const securityOptions = {} as const;
export const checkSecurity = (_values: object): string[] => [];
