declare module "*.svg" {
  /** Relative to the base. */
  const url: string;
  export default url;
}
