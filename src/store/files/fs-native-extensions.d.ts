declare module "fs-native-extensions" {
  const extensions: {
    tryLock(fd: number): boolean;
    listAttrsSync(fd: number): string[];
    getAttrSync(fd: number, name: string): Buffer | null;
    setAttrSync(fd: number, name: string, value: Buffer): void;
    removeAttrSync(fd: number, name: string): void;
  };
  export default extensions;
}
