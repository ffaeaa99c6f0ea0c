// A failed download must not fail the install. tools/browser.ts finds or fetches a browser when one is needed.
module.exports = { skipDownload: true };
