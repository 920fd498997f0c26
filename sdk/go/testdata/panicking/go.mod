module capwasm.example/sdk/panicking

go 1.26

require capwasm.example/sdk v0.1.0

replace capwasm.example/sdk => ../..
