export const reasonsOf = ({ bypassed }) => bypassed.map(({ reason }) => reason);
