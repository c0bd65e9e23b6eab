export interface Options {
  readonly limit: number;
  nested: { hidden: string };
  parse(text: string): void;
}
export type Id = `id-${number}`;
export type Point = { x: number };
export enum Mode { Fast, Slow = "slow" }
declare function log(message: string): void;

namespace Tools {
  export const version = <string>"1";
}

export abstract class Store<T> {
  private items: T[] = [];
  constructor(private readonly path: string, size: number) {}
  abstract load(options: { force: boolean }): void;
  save = async () => {};
}
