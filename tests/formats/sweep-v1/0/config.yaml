"n": 10
note: ""
fails: null
waits: null
token: "********"
output: null
