// The files of a game in a worker, in the form that Go's package syscall asks of Node.js.
// They lie in memory, and those under /store in the browser's database as well.

/** @typedef {{data: Uint8Array, size: number, isFolder?: boolean}} Entry */

/** @param {string} site tells this one's database from those of others on the same host */
async function installFiles(site) {
  const scope = /** @type {any} */ (globalThis);
  const constants = { O_WRONLY: 1, O_RDWR: 2, O_CREAT: 64, O_EXCL: 128, O_TRUNC: 512, O_APPEND: 1024, O_DIRECTORY: 65536 };
  const folder = () => ({ data: new Uint8Array(), size: 0, isFolder: true });
  /** @type {Map<string, Entry>} */
  const entries = new Map([["/", folder()], ["/store", folder()]]);
  /** @type {Map<number, {entry: Entry, at: number, appends: boolean}>} */
  const opened = new Map();
  let lastDescriptor = 2;
  let cwd = "/";

  /** @template T @param {IDBRequest<T>} request @returns {Promise<T>} */
  const answer = (request) =>
    new Promise((resolve, reject) => {
      request.onsuccess = () => resolve(request.result);
      request.onerror = () => reject(request.error);
    });

  async function openDatabase() {
    const request = indexedDB.open(`gamebook ${site}`);
    request.onupgradeneeded = () => request.result.createObjectStore("files", { keyPath: "path" });
    const database = await answer(request);
    for (const { path, data } of await answer(database.transaction("files").objectStore("files").getAll())) entries.set(path, { data, size: data.length });
    return database;
  }
  const database = await openDatabase().catch((error) => console.warn("gamebook: stored values last only as long as this game", error));

  /** @param {string} path */
  async function keep(path) {
    if (!database || !path.startsWith("/store/")) return;
    const files = database.transaction("files", "readwrite").objectStore("files");
    const entry = entries.get(path);
    await (entry ? answer(files.put({ path, data: entry.data.slice(0, entry.size) })) : answer(files.delete(path)));
  }

  /** @param {string} path */
  function resolve(path) {
    const names = [];
    for (const name of (path.startsWith("/") ? path : `${cwd}/${path}`).split("/")) {
      if (name === "..") names.pop();
      else if (name && name !== ".") names.push(name);
    }
    return `/${names.join("/")}`;
  }

  /** @param {string} code @returns {never} */
  function fail(code) {
    throw Object.assign(new Error(code), { code });
  }
  const find = (/** @type {string} */ path) => entries.get(resolve(path)) ?? fail("ENOENT");
  const fileOf = (/** @type {number} */ descriptor) => opened.get(descriptor) ?? fail("EBADF");

  /** @param {Entry} entry */
  function describe({ size, isFolder }) {
    const unknown = Object.fromEntries("dev ino nlink uid gid rdev blksize blocks atimeMs mtimeMs ctimeMs".split(" ").map((name) => [name, 0]));
    return { ...unknown, size, mode: isFolder ? 0o40700 : 0o100600, isDirectory: () => Boolean(isFolder) };
  }

  /** @param {string} path @param {Entry} entry */
  function create(path, entry) {
    if (entries.has(resolve(path))) fail("EEXIST");
    find(`${path}/..`);
    entries.set(resolve(path), entry);
  }

  /** @param {number} descriptor @param {Uint8Array} bytes */
  function print(descriptor, bytes) {
    const text = new TextDecoder().decode(bytes);
    if (descriptor === 1) scope.gamebook.print("stdout", text);
    console.log(text.trimEnd());
    return bytes.length;
  }

  /** @type {Record<string, (...values: any[]) => unknown>} */
  const calls = {
    open(path, flags) {
      if (flags & constants.O_CREAT && (flags & constants.O_EXCL || !entries.has(resolve(path)))) create(path, { data: new Uint8Array(), size: 0 });
      const entry = find(path);
      if (flags & constants.O_TRUNC) entry.size = 0;
      opened.set(++lastDescriptor, { entry, at: 0, appends: Boolean(flags & constants.O_APPEND) });
      return lastDescriptor;
    },
    read(descriptor, buffer, offset, length, position) {
      if (descriptor === 0) return 0;
      const file = fileOf(descriptor);
      const from = position ?? file.at;
      const bytes = file.entry.data.subarray(from, Math.min(file.entry.size, from + length));
      buffer.set(bytes, offset);
      if (position === null) file.at += bytes.length;
      return bytes.length;
    },
    write(descriptor, buffer, offset, length, position) {
      const bytes = buffer.subarray(offset, offset + length);
      if (descriptor <= 2) return print(descriptor, bytes);
      const file = fileOf(descriptor);
      const { entry } = file;
      const from = file.appends ? entry.size : (position ?? file.at);
      if (from + length > entry.data.length) {
        const larger = new Uint8Array(Math.max(from + length, 2 * entry.size));
        larger.set(entry.data);
        entry.data = larger;
      }
      entry.data.set(bytes, from);
      entry.size = Math.max(entry.size, from + length);
      if (position === null) file.at = from + length;
      return length;
    },
    async rename(from, to) {
      entries.set(resolve(to), find(from));
      entries.delete(resolve(from));
      await Promise.all([keep(resolve(to)), keep(resolve(from))]).catch(() => fail("ENOSPC"));
    },
    unlink: (path) => find(path) && entries.delete(resolve(path)) && keep(resolve(path)),
    readdir: (path) => [...entries.keys()].filter((name) => name !== "/" && resolve(`${name}/..`) === resolve(path)).map((name) => name.split("/").at(-1)),
    mkdir: (path) => create(path, folder()),
    close: (descriptor) => opened.delete(descriptor),
    fstat: (descriptor) => describe(fileOf(descriptor).entry),
    stat: (path) => describe(find(path)),
    lstat: (path) => describe(find(path)),
    readlink: () => fail("EINVAL"),
    fsync() {},
    fchmod() {},
  };

  /** Each takes a callback last. What is not here is an error that Go knows. @param {string} name */
  const withCallback =
    (name) =>
    (/** @type {any[]} */ ...values) => {
      const done = values.pop();
      try {
        const result = (calls[name] ?? fail("ENOSYS"))(...values);
        if (result instanceof Promise) result.then(() => done(null), done);
        else done(null, result);
      } catch (error) {
        done(error);
      }
    };
  // The runtime writes so when it is past calling Go.
  const direct = { constants, writeSync: (/** @type {number} */ _, /** @type {Uint8Array} */ bytes) => print(2, bytes) };
  scope.fs = new Proxy(direct, { get: (known, name) => Reflect.get(known, name) ?? withCallback(String(name)) });
  scope.path = { resolve };
  const chdir = (/** @type {string} */ path) => {
    find(path);
    cwd = resolve(path);
  };
  scope.process = { cwd: () => cwd, chdir, pid: 1, ppid: 0, umask: () => 0, getuid: () => -1, getgid: () => -1, geteuid: () => -1, getegid: () => -1 };
}
Object.assign(globalThis, { installFiles });
