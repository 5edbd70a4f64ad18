/**
 * True in a test and in all that it starts. Tests start hundreds of servers and gateways, and take
 * shortcuts that would falsify a benchmark.
 */
export const IS_UNDER_TEST = 'VITEST' in process.env;
