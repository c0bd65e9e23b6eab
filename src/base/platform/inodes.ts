import type { BigIntStats } from "node:fs";

/** Equal for two names of one file. It takes big integers, since the numbers of NTFS, among others, outgrow a double. */
export const inodeOf = ({ dev, ino }: BigIntStats): string => `${dev}:${ino}`;

/** With the rounded number too, which is what a listing keeps. */
export const identityOf = (stats: BigIntStats) => ({ ino: Number(stats.ino), inode: inodeOf(stats) });
