module capwasm.example/sdk

go 1.26
