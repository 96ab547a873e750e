"n": 11
note: ""
fails: null
waits: null
token: "********"
output: null
