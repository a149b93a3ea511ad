// Reads the binary members of the data.

export class VarintReader {
    /** @param {string} base64 */
    constructor(base64) {
        this.bytes = atob(base64);
        this.at = 0;
    }

    get isAtEnd() {
        return this.at >= this.bytes.length;
    }

    byte() {
        return this.bytes.charCodeAt(this.at++);
    }

    /** Shifts would stop at 32 bits. */
    varint() {
        let value = 0;
        for (let scale = 1, byte = 128; byte >= 128; scale *= 128) {
            byte = this.byte();
            value += (byte & 127) * scale;
        }
        return value;
    }
}
