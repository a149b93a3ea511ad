// What all sections share: the search and the theme.

/** @template Value */
export class Observable {
    /** @param {Value} value */
    constructor(value) {
        this.value = value;
        /** @type {(() => void)[]} */
        this.watchers = [];
    }

    /** @param {Value} value */
    set(value) {
        this.value = value;
        for (const watcher of this.watchers) watcher();
    }

    /** @param {() => void} watcher */
    watch(watcher) {
        this.watchers.push(watcher);
    }
}

export const search = new Observable("");
export const isDark = new Observable(false);

/**
 * Everything matches an empty search.
 * @param {string} name
 */
export function matchesSearch(name) {
    return !search.value || name.toLowerCase().includes(search.value.toLowerCase());
}
