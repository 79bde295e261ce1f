root: true
extends: eslint:recommended
env: {browser: true, es6: true}
# The newest that Debian 12's ESLint reads.
parserOptions: {ecmaVersion: 2020}
rules:
  eqeqeq: error
  max-len: [error, 120]
  no-var: error
