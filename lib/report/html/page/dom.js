// Making elements. Texts only ever become text nodes, never markup.

/** @typedef {Node | string | null | undefined | false} Content */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {Content[]} contents
 */
export function element(tag, className = "", ...contents) {
    const made = document.createElement(tag);
    if (className) made.className = className;
    for (const content of contents) {
        if (content) made.append(content);
    }
    return made;
}

/** @param {string} id */
export function byId(id) {
    const found = document.getElementById(id);
    if (!found) throw new Error(`the page has no #${id}`);
    return found;
}

/**
 * @param {string} label
 * @param {() => void} action
 * @param {string} [description] for a label that does not say enough
 */
export function button(label, action, description) {
    const made = element("button", "", label);
    made.type = "button";
    made.addEventListener("click", action);
    if (description) made.title = made.ariaLabel = description;
    return made;
}

/**
 * Buttons of which one is pressed, at first the first. A lone one is hidden.
 * @param {string[]} labels
 * @param {(index: number) => void} choose
 */
export function choices(labels, choose) {
    /** @param {number} chosen */
    const press = (chosen) => {
        buttons.forEach((each, index) =>
            each.setAttribute("aria-pressed", String(index === chosen)),
        );
        choose(chosen);
    };
    const buttons = labels.map((label, index) => button(label, () => press(index)));
    const group = element("div", "controls", ...buttons);
    group.hidden = labels.length < 2;
    press(0);
    return group;
}

/**
 * Adds a section to the page, and to its contents.
 * @param {string} id
 * @param {string} title
 * @param {Content[]} controls
 * @param {Content[]} contents
 */
export function addSection(id, title, controls, ...contents) {
    const section = element(
        "section",
        "",
        element("header", "", element("h2", "", title), ...controls),
        ...contents,
    );
    section.id = id;
    byId("main").append(section);
    const link = element("a", "", title);
    link.href = `#${id}`;
    byId("contents").append(link);
}

/** @param {string} text */
export function note(text) {
    return element("p", "note", text);
}

/**
 * Says what was merged or left out, if anything was.
 * @param {(string | false | 0)[]} sentences
 */
export function omissions(...sentences) {
    const text = sentences.filter(Boolean).join(" ");
    return text ? element("p", "note omission", text) : null;
}
