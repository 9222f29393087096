// A page that does nothing but load the project.
export const startPage = (load) => {
  globalThis.loaded = load();
};
